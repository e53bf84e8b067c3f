/* The hash functions (SPARQL 1.1, 17.4.6), from libcrypto. */
#include "eval/functions/family.h"

#include <openssl/evp.h>

Term call_digest(Builtin builtin, Term argument, Runtime *runtime)
{
    static const EVP_MD *(*const algorithms[])(void) = {EVP_md5, EVP_sha1, EVP_sha256, EVP_sha384,
                                                        EVP_sha512};
    if (!is_simple(argument))
        return UNBOUND;
    Text text = term_string(argument);
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    if (!EVP_Digest(text.bytes, text.length, digest, &length, algorithms[builtin - FN_MD5](),
                    NULL)) {
        runtime->status = error_set(runtime->error, WEIR_UNSUPPORTED,
                                    "OpenSSL could not compute %s: its configuration may forbid "
                                    "that hash, so try another",
                                    builtin_signature(builtin)->spelling);
        return UNBOUND;
    }
    put_hex(start_string(runtime), digest, length);
    return finish_string(runtime, UNBOUND);
}
