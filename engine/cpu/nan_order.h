/* Given two NaNs a processor keeps the first, and a compiler may swap operands. These leave it no choice. */
#ifndef WRP_CPU_NAN_ORDER_H
#define WRP_CPU_NAN_ORDER_H

/* `b` is tested first, since a running total is `a`, and testing that would hold up its next addition. */
#define FIRST_WINS(a, operator, b) \
    (__builtin_expect(__builtin_isnan(b), 0) ? (__builtin_isnan(a) ? (a) + (a) : (b) + (b)) : (a) operator(b))
#define ADD_FLOATS(a, b) FIRST_WINS(a, +, b)

#endif
