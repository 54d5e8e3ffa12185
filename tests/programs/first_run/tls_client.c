/* Connects again and again to a server in its own memory, and takes a reference to each session.
 * With an argument it gives those back. */
#include <openssl/ssl.h>

static SSL_CTX *new_context(const SSL_METHOD *method)
{
    SSL_CTX *context = SSL_CTX_new(method);

    /* With no certificate, nothing need be signed. */
    SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(context, "AECDH-AES128-SHA:@SECLEVEL=0");
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    return context;
}

static SSL_SESSION *fetch(SSL_CTX *clients, SSL_CTX *servers)
{
    SSL *client = SSL_new(clients);
    SSL *server = SSL_new(servers);
    BIO *ends[2];

    BIO_new_bio_pair(&ends[0], 0, &ends[1], 0);
    SSL_set_bio(client, ends[0], ends[0]);
    SSL_set_bio(server, ends[1], ends[1]);
    for (int round = 0; SSL_connect(client) != 1; round++) { /* @connect */
        SSL_accept(server);
        if (round == 10)
            abort();
    }
    SSL_SESSION *session = SSL_get1_session(client);
    SSL_free(client);
    SSL_free(server);
    return session;
}

int main(int count, char **arguments)
{
    SSL_CTX *clients = new_context(TLS_client_method());
    SSL_CTX *servers = new_context(TLS_server_method());

    (void)arguments;
    for (int i = 0; i < 40; i++) {
        SSL_SESSION *session = fetch(clients, servers);

        if (count > 1)
            SSL_SESSION_free(session);
    }
    SSL_CTX_free(clients);
    SSL_CTX_free(servers);
    return 0;
}
