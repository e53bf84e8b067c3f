/* Calls of a user's own functions. */
#include "eval/functions/family.h"

struct WeirCall {
    Runtime *runtime;
    const Term *arguments;
    size_t count;
    TermScratch *texts; /* one for each argument, so that all their views live at once */
    Term result;
};

size_t weir_call_argument_count(const WeirCall *call)
{
    return call->count;
}

WeirTerm weir_call_argument(const WeirCall *call, size_t index)
{
    if (index >= call->count)
        return (WeirTerm){.kind = WEIR_UNBOUND, .text = ""};
    return term_view(call->arguments[index], &call->texts[index]);
}

WeirStatus weir_call_return(WeirCall *call, WeirTerm result)
{
    call->result = UNBOUND;
    if (result.kind == WEIR_UNBOUND)
        return WEIR_OK;
    if (!term_view_is_valid(result))
        return WEIR_BAD_ARGUMENT;
    call->result = runtime_made(call->runtime, intern_view(call->runtime->dictionary, result));
    return call->result ? WEIR_OK : WEIR_NO_MEMORY;
}

Term call_custom(const Code *call, const Term *arguments, Runtime *runtime)
{
    void *texts = buffer_reserve(start_string(runtime), call->argument_count * sizeof(TermScratch));
    if (!texts)
        return runtime_made(runtime, UNBOUND);
    WeirCall made = {runtime, arguments, call->argument_count, texts, UNBOUND};
    call->custom.function(call->custom.data, &made);
    return made.result;
}
