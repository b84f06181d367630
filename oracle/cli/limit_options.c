#include "oracle/cli/limit_options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_LIMIT = 256 /* above the verbs' own options */
};

static uint64_t size_argument(const verb *current, const char *option, const char *text, uint64_t most) {
    static const char units[] = "KMGT";
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    if (unit) end += strcasecmp(end + 1, "iB") == 0 ? 3 : 1;
    if (!isdigit((unsigned char)*text) || *end || errno || !value || value > most >> shift)
        usage_error(current,
                    "%s takes from 1 to %" PRIu64 " bytes, as a whole number that may end in K, M, G or T, not '%s'",
                    option, most, text);
    return value << shift;
}

static const char *help_with_limits(pool *memory, const char *help) {
    help = pool_format(memory,
                       "%s\nA capture over a limit is refused. A SIZE is in bytes, or ends in K, M, G or T, each 1024 "
                       "times the last.\n\n",
                       help);
    for (const limit_flag *flag = limit_flags; flag < limit_flags + LIMIT_FLAG_COUNT; flag++)
        help = pool_format(memory, "%s  --%-23s%s\n", help,
                           pool_format(memory, "%s %s", flag->option, flag->is_size ? "SIZE" : "N"), flag->help);
    return help;
}

int next_option_or_limit(const verb *current, int argc, char **argv, const struct option *options, wrp_limits *limits) {
    static pool memory; /* still reachable when --help or a mistake exits */
    verb with_limits = *current;
    with_limits.help = help_with_limits(&memory, current->help);
    LIST(struct option) all = {0};
    for (; options->name; options++) *APPEND(&memory, all) = *options;
    for (int i = 0; i < LIMIT_FLAG_COUNT; i++) {
        *APPEND(&memory, all) = (struct option){limit_flags[i].option, required_argument, NULL, FIRST_LIMIT + i};
        if (limit_flags[i].offset == offsetof(wrp_limits, loop_turns))
            *APPEND(&memory, all) = (struct option){"loop-turns", required_argument, NULL, FIRST_LIMIT + i};
    }
    *APPEND(&memory, all) = (struct option){0};

    int option;
    while ((option = next_option(&with_limits, argc, argv, all.items)) >= FIRST_LIMIT) {
        const limit_flag *flag = &limit_flags[option - FIRST_LIMIT];
        const char *name = pool_format(&memory, "--%s", flag->option);
        *limit_in(limits, flag) = flag->is_size ? size_argument(current, name, optarg, flag->most)
                                                : count_argument(current, name, optarg, 1, flag->most);
    }
    pool_free(&memory);
    return option;
}
