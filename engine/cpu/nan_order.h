/* Given two NaNs a processor keeps the first, and a compiler may swap operands. These leave it no choice. */
#ifndef WRP_CPU_NAN_ORDER_H
#define WRP_CPU_NAN_ORDER_H

#define FIRST_WINS(a, operator, b) (__builtin_expect(__builtin_isnan(a), 0) ? (a) + (a) : (a) operator(b))
#define ADD_FLOATS(a, b) FIRST_WINS(a, +, b)

#endif
