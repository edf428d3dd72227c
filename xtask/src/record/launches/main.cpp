// CASES lists the functions of host.cpp.

#include "host.cpp"

#include "harness.h"

static void (*const cases[])(cl::Context &, cl::CommandQueue &, cl::Program &, cl::Buffer &) = {CASES};

static int run(int index, cl_context context, cl_command_queue queue, cl_program program, cl_mem out) {
    cl::Context held_context(context, true);
    cl::CommandQueue held_queue(queue, true);
    cl::Program held_program(program, true);
    cl::Buffer held_out(out, true);
    try {
        cases[index](held_context, held_queue, held_program, held_out);
        return 0;
    } catch (const cl::Error &error) {
        return error.err();
    }
}

int main() { return run_all(sizeof cases / sizeof *cases); }
