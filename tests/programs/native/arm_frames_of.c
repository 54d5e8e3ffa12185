/* arm_frames_of FILE: reads return addresses in an ARM file, and prints the frame found at each.
 * It runs on the host. */
#include "../testing.h"

#include <elf.h>

#include "native/library/unwind/arm_frames.h"

int main(int count, char **arguments)
{
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    Elf32_Ehdr header;
    Elf32_Phdr segment;
    char line[32];

    REQUIRE(file && fread(&header, sizeof header, 1, file) == 1);
    do
        REQUIRE(fread(&segment, sizeof segment, 1, file) == 1);
    while (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X));

    uint8_t *bytes = malloc(segment.p_filesz);
    ArmSearch *search = malloc(arm_search_bytes);
    ArmCode code = {bytes, segment.p_vaddr, segment.p_filesz};

    REQUIRE(fseek(file, segment.p_offset, SEEK_SET) == 0 && fread(bytes, code.size, 1, file) == 1);
    while (fgets(line, sizeof line, stdin)) {
        ArmFrame frame;

        if (arm_find_frame(search, &code, strtoul(line, NULL, 10), false, &frame))
            printf("%u %d %d %d %d", frame.base, frame.size, frame.return_at, frame.r7_at,
                   frame.r11_at);
        printf("\n");
    }
    free(search);
    free(bytes);
    return fclose(file);
}
