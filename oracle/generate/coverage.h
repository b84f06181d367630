/* What a workload really puts to the test. An operation counts if the reference ran it, and some byte that it
 * changed was still there, and specified, when memory was compared. One with nothing to do counts if it ran. */
#ifndef ORACLE_GENERATE_COVERAGE_H
#define ORACLE_GENERATE_COVERAGE_H

#include "oracle/reference/model.h"

// clang-format off
/* X(name, the first stage of the modes that it means something in). */
#define ALL_FEATURES(X) \
    X(backward_launch, EAGER) X(nested_struct, EAGER) X(indexed_array, EAGER) X(strided_view, EAGER) \
    X(handle_argument, EAGER) X(stored_handles, EAGER) X(aliased_views, EAGER) X(overlapping_operands, EAGER) \
    X(foreign_memory, EAGER) X(wrapped_span, EAGER) X(temporary_released_early, EAGER) X(empty_operand, EAGER) \
    X(empty_body, EAGER) X(nested_condition, EAGER) X(condition_that_changes, EAGER) X(failing_round, EAGER) \
    X(steps_in_a_row, EAGER) X(many_rounds, EAGER) X(pause_and_resume, REPLAY) X(rebinding, REPLAY) X(reused_memory, REPLAY) X(larger_work, REPLAY) \
    X(other_modules, REPLAY) X(sibling_capture, REPLAY) X(failed_captures, REPLAY) X(busy_process, REPLAY) \
    X(strided_copy, EAGER) X(strided_fill, EAGER) X(host_memory, EAGER) X(view_binding, REPLAY) \
    X(second_stream, EAGER) X(stream_in_a_body, EAGER) X(read_only_argument, REPLAY) X(loaded_child, REPLAY) \
    X(child_launched_again, REPLAY) X(nested_child, REPLAY) X(child_in_a_body, REPLAY) X(stored_pointers, EAGER) \
    X(chain_of_pointers, EAGER) X(named_argument, REPLAY) X(source_module, EAGER) X(saved_on_the_cpu, SAVE) \
    X(load_from_memory, SAVE) X(damaged_files, SAVE) X(saved_after_a_launch, SAVE)
// clang-format on

/* In the job's folder: "operations", "features" and "kernels", each an object with the names as its keys. */
#define COVERAGE_FILE "coverage.json"

typedef struct coverage_meter coverage_meter;

coverage_meter *start_coverage(model *m);
/* As model_run, of the step or of a paused body. */
wrp_status run_measuring_coverage(coverage_meter *meter, const statement_list *statements);
/* When memory is about to be compared. */
void close_coverage_round(coverage_meter *meter);
/* It ends the meter. */
void write_coverage(coverage_meter *meter, const char *folder);

#endif
