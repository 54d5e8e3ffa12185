// Exits while a local holds everything.
#include <cstdlib>
#include <list>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

struct Parcel {
    long weight = 1, price = 2;
};

struct Letter {
    long pages = 1, stamps = 2;
};

struct Label {
    std::string text = std::string(100, 'x');
};

struct Route {
    std::shared_ptr<Route> back;
};

struct Depot {
    std::vector<Parcel *> parcels;
    void *letter = nullptr;
    Label *labels = nullptr;
    std::unordered_set<int> codes;
    std::unordered_set<int>::iterator latest_code;
    std::list<long> *numbers = nullptr; // Its nodes have its size, and point at it.
};

__attribute__((noinline)) static void fill(Depot &depot)
{
    for (int i = 0; i < 3; i++)
        depot.parcels.push_back(new Parcel);

    // What lies past the vector's end says that the letter is a parcel.
    depot.letter = new Letter;
    depot.parcels.push_back(static_cast<Parcel *>(depot.letter));
    __asm__ volatile("" : : "r"(depot.parcels.data()) : "memory");
    depot.parcels.pop_back();

    depot.latest_code = depot.codes.insert(7).first;
    depot.labels = new Label[5];
    depot.numbers = new std::list<long>{1, 2, 3};
}

__attribute__((noinline)) static void lose_routes()
{
    for (int i = 0; i < 10; i++) {
        auto there = std::make_shared<Route>();

        there->back = std::make_shared<Route>();
        there->back->back = there;
    }
}

__attribute__((noinline)) static void leave(Depot *depot)
{
    __asm__ volatile("" : : "r"(depot) : "memory");
    exit(0);
}

__attribute__((noinline)) static void serve()
{
    Depot depot;

    lose_routes();
    fill(depot);
    leave(&depot);
}

int main()
{
    serve();
}
