/* The namespaces that Weir itself gives a meaning. */
#ifndef RDF_VOCABULARY_H
#define RDF_VOCABULARY_H

#define NS_RDF "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
#define NS_RDFS "http://www.w3.org/2000/01/rdf-schema#"
#define NS_XSD "http://www.w3.org/2001/XMLSchema#"
#define NS_OWL "http://www.w3.org/2002/07/owl#"
#define NS_PROV "http://www.w3.org/ns/prov#"

#endif
