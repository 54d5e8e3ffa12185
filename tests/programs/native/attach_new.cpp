// Allocates once for each byte of its input, and answers with a line.
#include "testing.h"

#include <new>
#include <sys/prctl.h>
#include <unistd.h>

struct alignas(128) Aligned {
    char bytes[640];
};

OPAQUE static void allocate(char *earlier)
{
    char *passing = new char[7000];

    USE(new char[10000]); /* @array */
    USE(new Aligned);     /* @aligned */
    USE(passing);
    delete[] passing;
    delete[] earlier;
    // mimalloc ends the program instead of throwing, unless it was built as C++.
    REQUIRE(!operator new(~0UL / 2, std::nothrow));
}

int main()
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (char command, *earlier; earlier = new char[300], write(1, "\n", 1) == 1;
         allocate(earlier)) {
        if (read(0, &command, 1) != 1)
            _exit(0);
    }
}
