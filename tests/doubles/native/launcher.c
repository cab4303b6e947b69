/* libmwlaunchermain.so: the process becomes deployed.py of the tree from which this was loaded. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int launch(int argc, char **argv) {
    Dl_info library;
    char **command = calloc(argc + 4, sizeof *command);
    if (!command || !dladdr((void *)launch, &library)) return 1;
    command[0] = "/usr/bin/python3";
    command[1] = "-EsB";
    if (asprintf(&command[2], "%s/../../double/deployed.py", dirname(strdup(library.dli_fname))) < 0) return 1;
    command[3] = realpath("/proc/self/exe", NULL);
    memcpy(command + 4, argv + 1, (argc - 1) * sizeof *argv);
    execv(command[0], command);
    perror(command[0]);
    return 1;
}
