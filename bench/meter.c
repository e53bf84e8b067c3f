/* Runs a command, and writes its CPU seconds, wall seconds and peak megabytes to a file.
 *
 *   meter FILE COMMAND...
 *
 * A child's peak memory starts at its parent's, so the parent must be as small as this. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        (void)fputs("usage: meter FILE COMMAND...\n", stderr);
        return 2;
    }
    double started = now();
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        _exit(127);
    }
    int status = 0;
    struct rusage usage;
    FILE *out = child > 0 && wait4(child, &status, 0, &usage) == child ? fopen(argv[1], "w") : NULL;
    if (!out) {
        perror("meter");
        return 1;
    }
    (void)fprintf(out, "%f %f %f\n", seconds(usage.ru_utime) + seconds(usage.ru_stime),
                  now() - started, (double)usage.ru_maxrss * 1024 / 1e6);
    return fclose(out) || status;
}
