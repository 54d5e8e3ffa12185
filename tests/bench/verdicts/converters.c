#include "client.h"

#include <expat.h>
#include <openssl/evp.h>
#include <sqlite3.h>
#include <yaml.h>
#include <zlib.h>

static const unsigned char settings[] = "name: shop\nports: [80, 443]\n";
static sqlite3 *database;

static void read_xml(int number, bool leaks)
{
    XML_Parser parser = XML_ParserCreate(NULL); /* @expat */

    XML_Parse(parser, "<a><b c='d'/></a>", 17 - number % 2, 1);
    if (!leaks)
        XML_ParserFree(parser);
}

static void read_yaml(int number, bool leaks)
{
    yaml_parser_t parser;
    yaml_document_t document;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, settings, sizeof settings - 1 - number % 2);
    yaml_parser_load(&parser, &document); /* @yaml */
    if (!leaks)
        yaml_document_delete(&document);
    yaml_parser_delete(&parser);
}

static void query(int number, bool leaks)
{
    sqlite3_stmt *statement;

    sqlite3_prepare_v2(database, "select ?1 + 1", -1, &statement, NULL); /* @statement */
    sqlite3_bind_int(statement, 1, number);
    sqlite3_step(statement); /* @statement */
    if (!leaks)
        sqlite3_finalize(statement);
}

static void add_row(int number, bool leaks)
{
    const char *sql = leaks ? "insert into log values (randomblob(500))" : "select count(1)";

    if (number == 1)
        sqlite3_exec(database, "create table log(body)", NULL, NULL, NULL);
    if (sqlite3_exec(database, sql, NULL, NULL, NULL) != SQLITE_OK) /* @rows */
        abort();
}

static void digest(int number, bool leaks)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new(); /* @digest */

    EVP_DigestInit_ex(context, EVP_sha256(), NULL);
    EVP_DigestUpdate(context, &number, sizeof number);
    if (!leaks)
        EVP_MD_CTX_free(context);
}

static void pack(int number, bool leaks)
{
    unsigned char packed[100];
    z_stream stream = {.next_in = (Bytef *)&number,
                       .avail_in = sizeof number,
                       .next_out = packed,
                       .avail_out = sizeof packed};

    deflateInit(&stream, 1); /* @zlib */
    deflate(&stream, Z_FINISH);
    if (!leaks)
        deflateEnd(&stream);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"expat", read_xml, 1000},
                                 {"yaml", read_yaml, 1000},
                                 {"statement", query, 2000},
                                 {"rows", add_row, 3000},
                                 {"digest", digest, 2000},
                                 {"zlib", pack, 400},
                                 {0}};

    sqlite3_open(":memory:", &database);

    int status = count != 3 || serve_all(kinds, arguments);

    sqlite3_close(database);
    return status;
}
