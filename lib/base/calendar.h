/* The proleptic Gregorian calendar, with a year 0, and durations as people write them. */
#ifndef BASE_CALENDAR_H
#define BASE_CALENDAR_H

#include "base/text.h"

#include <weir/time.h>

#define MS_PER_DAY INT64_C(86400000)

typedef struct {
    int64_t year;
    int month; /* from 1 */
    int day;   /* from 1 */
} Date;

/* Division that rounds down, as times before 1970 need. `divisor` is positive. */
static inline int64_t floor_div(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

int days_in_month(int64_t year, int month);
bool date_is_valid(Date date);

/* Days count from 1970-01-01. */
int64_t date_to_days(Date date);
Date date_from_days(int64_t days);

/* Writes "2024-03-01", at most 24 bytes and no NUL, and returns the length. */
size_t date_write(char *out, Date date);

/* As weir_duration_parse(). */
const char *duration_parse(Text text, int64_t *duration_ms);

/* Appends ISO 8601: "PT1M30S". */
void duration_write(Buffer *out, int64_t duration_ms);

#endif
