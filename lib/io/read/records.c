#include "io/read/records.h"

WeirStatus records_new(Reading *reading, Records **records)
{
    *records = NULL;
    return error_set(&reading->error, WEIR_UNSUPPORTED, "CSV and JSON Lines cannot be read yet");
}
void records_free(Records *records)
{
    (void)records;
}
WeirStatus records_check_map(Reading *reading)
{
    (void)reading;
    return WEIR_OK;
}
WeirStatus records_begin(Records *records, InputFormat format)
{
    (void)records;
    (void)format;
    return WEIR_UNSUPPORTED;
}
WeirStatus records_feed(Records *records, Text text)
{
    (void)records;
    (void)text;
    return WEIR_UNSUPPORTED;
}
WeirStatus records_flush(Records *records)
{
    (void)records;
    return WEIR_UNSUPPORTED;
}
WeirStatus records_end(Records *records)
{
    (void)records;
    return WEIR_UNSUPPORTED;
}
