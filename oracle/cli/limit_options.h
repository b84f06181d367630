/* The --max-... options, which every verb that opens a capture takes. */
#ifndef ORACLE_CLI_LIMIT_OPTIONS_H
#define ORACLE_CLI_LIMIT_OPTIONS_H

#include "oracle/cli/cli.h"
#include "oracle/limits.h"

/* As next_option, but those options go into `limits` and are not returned. */
int next_option_or_limit(const verb *current, int argc, char **argv, const struct option *options, wrp_limits *limits);

#endif
