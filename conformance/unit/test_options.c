/* Structs that carry their size, which is what lets the API grow. */
#include "conformance/unit/harness.h"

TEST(options, a_shorter_struct_from_an_older_program_gets_defaults) {
    wrp_device_options old;
    memset(&old, 0xff, sizeof old);
    old.struct_size = offsetof(wrp_device_options, flags);
    old.name = "cpu";
    wrp_device *opened;
    OK(wrp_device_open(&old, &opened, &err));
    cr_assert(wrp_device_supports_capture(opened));
    wrp_device_release(opened);
}

TEST(options, a_longer_struct_is_accepted_only_if_the_rest_is_zero) {
    struct {
        wrp_capture_options known;
        uint64_t later;
    } newer = {.known.struct_size = sizeof newer};
    OK(wrp_capture_begin(stream, &newer.known, &err));
    wrp_capture_abort(stream);
    newer.later = 1;
    REFUSED(wrp_capture_begin(stream, &newer.known, &err), WRP_UNSUPPORTED, "a member that libwrp");
}

TEST(options, mistakes_are_named) {
    wrp_device *opened;
    REFUSED(wrp_device_open(&(wrp_device_options){0}, &opened, &err), WRP_INVALID_ARGUMENT,
            "sizeof(wrp_device_options)");
    REFUSED(wrp_device_open(&WRP_SIZED(wrp_device_options, .flags = 12), &opened, &err), WRP_UNSUPPORTED, "flags 0xc");
    REFUSED(wrp_device_open(&WRP_SIZED(wrp_device_options, .name = "tpu"), &opened, &err), WRP_UNAVAILABLE, "'tpu'");
    REFUSED(wrp_device_open(&WRP_SIZED(wrp_device_options, .limits = &WRP_SIZED(wrp_limits, .nesting = 1025)), &opened,
                            &err),
            WRP_INVALID_ARGUMENT, "1024");
    cr_assert_null(opened);
    REFUSED(wrp_fill_byte(NULL, INTS(1), 0, &err), WRP_INVALID_ARGUMENT, "stream is NULL");
    cr_assert_eq(wrp_graph_launch(NULL, NULL, NULL), WRP_INVALID_ARGUMENT);
}

TEST(options, the_default_device_is_the_cpu_and_its_stream_leads_back_to_it) {
    cr_assert_str_eq(wrp_device_name(device), "cpu");
    cr_assert_eq(wrp_stream_device(stream), device);
}
