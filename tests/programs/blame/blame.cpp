/* C++ wrappers and standard containers. Each block has a size of its own. */
#include "testing.h"

#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace pool
{
OPAQUE void *grab(size_t size)
{
    void *block = malloc(size);

    AFTERWARDS();
    return block;
}

inline void *grab_inline(size_t size)
{
    void *block = malloc(size);

    AFTERWARDS();
    return block;
}

template <typename T> OPAQUE T *make(size_t count)
{
    auto *block = (T *)malloc(count * sizeof(T));

    AFTERWARDS();
    return block;
}

struct Arena {
    OPAQUE void *operator()(size_t size) const
    {
        void *block = malloc(size);

        AFTERWARDS();
        return block;
    }
};
} // namespace pool

struct Big {
    char bytes[60000];
};

int main()
{
    static char text[6006];
    auto lambda = [](size_t size) OPAQUE { ALLOCATE(size); }; /* @lambda */

    USE(pool::grab(6001));
    USE(pool::grab_inline(6002));
    USE(pool::make<char>(6003));
    USE(pool::Arena()(6004));
    lambda(6005);
    memset(text, 'x', sizeof text - 1);
    USE(strdup(text));                          /* @strdup */
    USE((new std::vector<char>(6007))->data()); /* @vector */
    USE((new std::string(6007, 'x'))->data());  /* @string */
    USE(&(*new std::map<int, Big>)[1]);         /* @map */
    return 0;
}
