#include "redland/rasqal_r2r.h"

WeirStatus rasqal_r2r_new(const Plan *plan, Runtime *runtime, const Feeds *feeds, R2R **r2r)
{
    (void)feeds;
    *r2r = NULL;
    return error_at(runtime->error, WEIR_UNSUPPORTED, plan->query->select->where->place,
                    "the rasqal operator evaluates no construct yet: use --r2r incremental");
}
