/* Names of functions and variables, and the labels that are made of them. */
#include "core/blame/names.h"
#include "core/blame/labels.h"
#include "core/blame/pascal.h"
#include "core/blame/symbols.h"
#include "core/model/symbol_names.h"
#include "support/code.h"

TEST(clones_are_named_as_their_function)
{
    EXPECT_TEXT(name_without_clone("f.constprop.0.isra.0"), "f");
    EXPECT_TEXT(name_without_clone("f.cold"), "f");
    EXPECT_TEXT(name_without_clone("f.llvm.123"), "f");
    EXPECT_TEXT(name_without_clone("f(int, ...) [clone .part.0] [clone .cold]"), "f(int, ...)");
    EXPECT(names_are_one("a::f<int>(char) [clone .cold]", "f"));
    EXPECT(!names_are_one("a::f()", "a::g()") && !names_are_one(NULL, "f"));
}

TEST(a_word_that_only_starts_like_a_clones_suffix_stays)
{
    EXPECT_TEXT(name_without_clone("main.partition"), "main.partition");
    EXPECT_TEXT(name_without_clone("cache.colder.cold"), "cache.colder");
}

static void expect_forms(const char *name, const char *qualified, const char *last_part)
{
    EXPECT_TEXT(name_qualified(name), qualified);
    EXPECT_TEXT(name_last_part(qualified), last_part);
}

TEST(a_name_loses_its_types)
{
    EXPECT_TEXT(name_without_signature("int* a::f<int>(char) const"), "a::f<int>");
    EXPECT_TEXT(name_with_empty_templates("a::b<c<int> >::f(d<e>)"), "a::b<>::f(d<>)");
    expect_forms("f", "f", "f");
    expect_forms("unsigned long* a::b<c, d>::f<int>(void (*)(int)) &&", "a::b::f", "f");
    expect_forms("(anonymous namespace)::f(int)", "(anonymous namespace)::f", "f");
    expect_forms("f(int)::{lambda(int)#1}::operator()(int) const",
                 "f(int)::{lambda(int)#1}::operator()", "operator()");
    expect_forms("<a::B as c::D>::f", "<a::B as c::D>::f", "f");
}

TEST(an_operators_signs_are_not_brackets)
{
    expect_forms("operator new[](unsigned long)", "operator new[]", "operator new[]");
    expect_forms("a::operator()", "a::operator()", "operator()");
    expect_forms("a<b>::operator->() const", "a::operator->", "operator->");
    expect_forms("a::operator<=>(a const&)", "a::operator<=>", "operator<=>");
    expect_forms("a::operator>>=(int)", "a::operator>>=", "operator>>=");
    expect_forms("a::operator b::c()", "a::operator b::c", "operator b::c");
}

TEST(an_operator_can_be_a_template)
{
    expect_forms("a& a::operator=<int>(int&&)", "a::operator=", "operator=");
    expect_forms("bool operator><int>(a<int>)", "operator>", "operator>");
    expect_forms("a& operator<< <int>(a&, int)", "operator<<", "operator<<");
    EXPECT_TEXT(name_with_empty_templates("a::operator==<b<c> >(d)"), "a::operator==<>(d)");
}

TEST(a_word_that_only_starts_like_operator_is_an_ordinary_one)
{
    expect_forms("void operators::table<int>::add(int)", "operators::table::add", "add");
    expect_forms("operator_list* make<int>()", "make", "make");
}

TEST(an_arrow_closes_no_bracket)
{
    expect_forms("decltype ({parm#1}->size) a::f<b>(b*)", "a::f", "f");
    expect_forms("core::ptr::drop_in_place<fn() -> u8>", "core::ptr::drop_in_place",
                 "drop_in_place");
}

TEST(an_abi_tag_goes_and_what_follows_it_stays)
{
    expect_forms("a::f[abi:cxx11](int)", "a::f", "f");
    expect_forms("failure[abi:cxx11]::what[abi:v2]() const", "failure::what", "what");
    EXPECT_TEXT(label_global("_Z5namesB5cxx11@@V1", 8), "names+8");
    EXPECT_TEXT(label_global("_ZZ4loadB5cxx11vE5cache", 0), "load()::cache");
    EXPECT_TEXT(label_global("_ZN4PoolIA3_iE4headE", 0), "Pool<int [3]>::head");
}

/* Symbols come from the profiled program, so they can be anything. */
TEST(no_name_is_read_beyond_its_ends)
{
    const char *const pieces[] = {"operator", "(", ")", "<",     ">", "->",   "::",  " ",  "a",
                                  "[abi:",    "]", "{", ".part", "$", "_$$_", "$_$", "P$", "="};

    for (unsigned round = 0; round < 10000; round++) {
        g_auto(Buffer) buffer = buffer_start();

        for (unsigned left = random_below(7); left > 0; left--)
            print(&buffer.out, "%s", pieces[random_below(COUNT_OF(pieces))]);
        g_autofree char *name = g_strdup(buffer_text(&buffer));
        EXPECT(g_str_has_prefix(name, name_without_clone(name)));
        EXPECT(g_str_has_suffix(name, name_last_part(name)));
        EXPECT(strstr(name, name_without_signature(name)));
        EXPECT(strlen(name_qualified(name)) <= strlen(name));
        EXPECT(!strchr(pascal_readable(name), '$') || !strstr(name, "_$$_"));
    }
}

TEST(pascal_names_are_made_readable)
{
    EXPECT_TEXT(pascal_readable("UNIT$_$TTHING_$__$$_GROW$LONGINT"), "UNIT.TTHING.GROW");
    EXPECT_TEXT(pascal_readable("SYSTEM_$$_GETMEM$POINTER$QWORD"), "SYSTEM.GETMEM");
    EXPECT_TEXT(pascal_readable("P$DEMO_$$_LOAD$$POINTER"), "LOAD");
    EXPECT_TEXT(pascal_readable("P$DEMO$_$OUTER$LONGINT_$$_INNER"), "OUTER.INNER");
    EXPECT_TEXT(pascal_readable("plain$name"), "plain$name");
    EXPECT(pascal_is_runtime("SYSTEM.GETMEM") && !pascal_is_runtime("SYSTEMS.GETMEM"));
}

TEST(linkers_names_tell_stubs_and_parts)
{
    EXPECT(is_stub_name("__f_veneer") && is_stub_name("_dl_runtime_resolve"));
    EXPECT(!is_stub_name("f_veneer") && !is_stub_name("_Z8__veneer"));
    EXPECT(symbols_are_one_function("f.part.0", "f.cold") && symbols_are_one_function("f", "f.1"));
    EXPECT(!symbols_are_one_function("f", "fg") && !symbols_are_one_function("f", NULL));
    EXPECT(!symbols_are_one_function("_ZN1a..b1fE", "_ZN1a..c1gE"));
}

static SourceFrame *top_of(const char *place)
{
    return view_frame(view_whole(STACK(place), 0));
}

TEST(a_label_says_as_much_as_is_known)
{
    Addr offset = code_at("? in /lib/a.so") - code_object("/lib/a.so")->bias;

    EXPECT_TEXT(label_frame(top_of("f\n@src/a.c:3")), "f\\x0a (a.c:3)");
    EXPECT_TEXT(label_path(top_of("f@src/a.c:3")), "src/a.c");
    EXPECT_TEXT(label_frame(top_of("f in /lib/a.so")), "f (in /lib/a.so)");
    EXPECT_TEXT(label_path(top_of("f in /lib/a.so")), "(in a.so)");
    EXPECT_TEXT(label_function(top_of("? in /lib/a.so")), text_format("a.so+0x%lx", offset));
    EXPECT_LIKE(label_function(top_of("?|g")), "inlined at program+0x*");
    EXPECT_TEXT(label_frame(top_of("? in -")),
                text_format("generated code at 0x%lx", code_at("? in -")));
    EXPECT_TEXT(label_path(top_of("? in -")), "(no file)");

    labels_shorten_templates = true;
    EXPECT_TEXT(label_function(top_of("f<int>()")), "f<>()");
    EXPECT_TEXT(label_class("a<b>\t"), "a<>\\x09");
}
