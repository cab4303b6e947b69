/* Stands for a compiled app: it loads the library that it is given, and prints that library's answer. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library) {
        printf("not loaded: %s\n", dlerror());
        return 1;
    }
    int (*answer)(void) = (int (*)(void))dlsym(library, "answer");
    printf("answer %d\n", answer());
    return 0;
}
