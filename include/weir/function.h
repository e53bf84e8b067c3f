/* SPARQL functions of your own. */
#ifndef WEIR_FUNCTION_H
#define WEIR_FUNCTION_H

#include <weir/term.h>

WEIR_BEGIN_DECLS

/* One call of a function. It and its arguments' text live until the function returns. */
typedef struct WeirCall WeirCall;

/* A function that returns without weir_call_return() gives a SPARQL error: an unbound variable, or
 * a failed FILTER. It is called once for a row, however long the row stays in the window. */
typedef void (*WeirFunction)(void *data, WeirCall *call);

WEIR_API size_t weir_call_argument_count(const WeirCall *call);
WEIR_API WeirTerm weir_call_argument(const WeirCall *call, size_t index);

/* Copies the result. */
WEIR_API WeirStatus weir_call_return(WeirCall *call, WeirTerm result);

WEIR_END_DECLS

#endif
