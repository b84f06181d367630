/* The operations section. */
#ifndef WRP_FORMAT_STREAM_H
#define WRP_FORMAT_STREAM_H

#include "engine/format/container.h"

/* Refuses too many operations before any of the section is in memory. */
WRP_MUST_USE wrp_status wrp_stream_check_count(const wrp_file *file, wrp_section section, wrp_error *err);
/* The regions and the metadata must have been read. Each operation is checked as it is decoded. */
WRP_MUST_USE wrp_status wrp_stream_read(wrp_file *file, wrp_reader *section, wrp_error *err);
WRP_MUST_USE wrp_status wrp_stream_write(wrp_writer *out, const wrp_program *program, wrp_error *err);

/* What a launch has beyond its field table: the counts in its fixed part, and its tail. */
WRP_MUST_USE wrp_status wrp_launch_record_read(wrp_file *file, wrp_reader fixed, wrp_reader *tail,
                                               wrp_launch_op *launch, wrp_error *err);
void wrp_launch_record_write(wrp_writer *out, size_t record_at, const wrp_program *program, const wrp_format *format,
                             const wrp_launch_op *launch);

/* Takes the fixed part of a launch of format 3 or 10 from its record, and lays it out in `room` as today's. */
wrp_reader wrp_old_launch_widen(const wrp_file *file, wrp_reader *record, uint8_t room[WRP_LAUNCH_FIXED_SIZE]);
/* The arguments of format 3, once the kernel is known. */
WRP_MUST_USE wrp_status wrp_flat_arguments_read(wrp_file *file, wrp_reader *tail, wrp_launch_op *launch,
                                                wrp_error *err);

#endif
