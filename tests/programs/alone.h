/* For a program that must know that its threads have ended, and cannot join them. */
#pragma once

#include <dirent.h>
#include <unistd.h>

static inline int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;

    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* An emulator has threads of its own, so this goes by how many there were at the start. */
static int tasks_at_start;

__attribute__((constructor)) static void count_tasks(void)
{
    tasks_at_start = count_entries("/proc/self/task");
}

static inline void wait_to_be_alone(void)
{
    while (count_entries("/proc/self/task") > tasks_at_start)
        usleep(1000);
}
