/* Redland's models in, and its nodes and models out. weir/weir.h leaves this header out, so that
 * only those who use it need Redland: build with `pkg-config --cflags --libs weir redland`.
 *
 * Everything is copied, so Weir keeps nothing of a model or a world. The statements of all of a
 * model's contexts count. Blank nodes keep their labels: within one engine, one label is one node.
 */
#ifndef WEIR_REDLAND_H
#define WEIR_REDLAND_H

#include <weir/engine.h>
#include <weir/report.h>

#include <librdf.h>

WEIR_BEGIN_DECLS

/* As weir_stream_put() and weir_data_add(). WEIR_BAD_DATA if a statement is no RDF triple or holds
 * text that is not UTF-8, and WEIR_IO_ERROR if the model cannot be read; then nothing is taken. */
WEIR_API WeirStatus weir_stream_put_model(WeirStream *stream, librdf_model *model, WeirTime time);
WEIR_API WeirStatus weir_data_add_model(WeirEngine *engine, WeirTerm name, librdf_model *model);

/* Adds a model's statements to a graph: to give an event a name, say, or to remove static data.
 * After a failure the graph may hold some of them. */
WEIR_API WeirStatus weir_graph_add_model(WeirGraph *graph, librdf_model *model);

/* A new node for one cell of a report, which the caller frees with librdf_free_node(). `node` is
 * NULL where the variable is unbound. WEIR_LIMIT for a language tag of over 255 bytes. */
WEIR_API WeirStatus weir_report_node(const WeirReport *report, size_t row, size_t column,
                                     librdf_world *world, librdf_node **node);

/* Adds the triples of a CONSTRUCT or DESCRIBE report to a model of `world`. WEIR_BAD_ARGUMENT for
 * another form, and WEIR_IO_ERROR if the model's storage fails; it may have taken some by then. */
WEIR_API WeirStatus weir_report_add_to_model(const WeirReport *report, librdf_world *world,
                                             librdf_model *model);

WEIR_END_DECLS

#endif
