/* Weir, an RDF stream processing engine: the headers that most programs need. */
#ifndef WEIR_WEIR_H
#define WEIR_WEIR_H

#include <weir/data.h>
#include <weir/engine.h>
#include <weir/graph.h>
#include <weir/query.h>
#include <weir/report.h>
#include <weir/stream.h>

#endif
