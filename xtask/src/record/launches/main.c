// CASES lists the functions of host.c.

#include "host.c"

#include "harness.h"

static cl_int (*const cases[])(cl_context, cl_command_queue, cl_program, cl_mem) = {CASES};

static int run(int index, cl_context context, cl_command_queue queue, cl_program program, cl_mem out) {
    return cases[index](context, queue, program, out);
}

int main(void) { return run_all(sizeof cases / sizeof *cases); }
