#include "record/python/variables.h"

#include "core/base/text.h"
#include "core/blame/libraries.h"

typedef struct {
    Array *variables;
    Identifiers *identifiers;
    const char *name; /* Interned. */
    Root rest;
} Module;

static bool is_installed(const char *path)
{
    return path_is_python_library(path) || text_matches(path, "*/*-packages/*");
}

static void add_variable(Addr key, Addr place, void *data)
{
    const Module *module = data;
    const char *name = identifier_at(module->identifiers, key);
    PythonVariable variable = {place, module->rest};

    if (name) {
        variable.root.address = place;
        variable.root.symbol = text_format("%s.%s", module->name, name);
    }
    array_add(module->variables, &variable);
}

/* The main module's __file__ goes when its script ends, but its loader stays. */
static bool find_main_script(PythonReader *reader, Addr module, PythonText *path)
{
    return python_string(reader, python_attribute(reader, module, "__name__"), path) &&
           strcmp(path->text, "__main__") == 0 &&
           python_string(
               reader,
               python_attribute(reader, python_attribute(reader, module, "__loader__"), "path"),
               path);
}

void variables_read_script(Identifiers *identifiers, Addr module)
{
    PythonText path;

    if (find_main_script(identifiers->reader, module, &path))
        identifiers_add_script(identifiers, path.text);
}

/* The main module is called after its script, as it would be if it were imported. */
void variables_add_module(Array *variables, Identifiers *identifiers, Addr object)
{
    PythonReader *reader = identifiers->reader;
    PythonTable table =
        python_attributes_of(reader, object, python_type_of(&reader->types, object));
    Module module = {variables, identifiers, .rest = {ROOT_GLOBAL, .address = table.dict}};
    PythonText text;

    if (!python_string(reader, python_attribute(reader, object, "__name__"), &text) ||
        !is_dotted_name(text.text))
        return;
    module.name = text_intern(text.text);

    bool is_scripts = strcmp(module.name, "__main__") == 0;

    if (find_main_script(reader, object, &text)) {
        const char *name = text_file_name(text.text);

        module.name = text_intern_part(name, strcspn(name, "."));
        is_scripts = !is_installed(text.text);
    } else if (python_string(reader, python_attribute(reader, object, "__file__"), &text)) {
        is_scripts = !is_installed(text.text);
    }
    module.rest.thread = is_scripts ? ROOT_OF_SCRIPT : ROOT_OF_LIBRARY;
    module.rest.symbol = text_format("%s.__dict__", module.name);
    python_each_entry(reader, table, add_variable, &module);
}

/* Before 3.13 the way there differs between x86 and ARM, but lies within the first words of the
 * runtime and of its interpreter. So it is the first that leads to a thread which leads back. */
static Addr first_thread(const PythonReader *reader)
{
    enum { MOST_WORDS = 20 };
    Process *process = reader->types.process;
    size_t word = process->word_bytes;
    Addr runtime = process->find_symbol("_PyRuntime");

    for (unsigned i = 0; runtime && i < MOST_WORDS; i++) {
        Addr interpreter = python_word(&reader->layout, runtime + i * word, RUNTIME_INTERPRETERS);

        for (unsigned j = 0; interpreter && j < MOST_WORDS; j++) {
            Addr thread = python_word(&reader->layout, interpreter + j * word, INTERPRETER_THREADS);

            if (thread && !process_word(process, thread + THREAD_BEFORE * word) &&
                process_word(process, thread + THREAD_INTERPRETER * word) == interpreter)
                return thread;
        }
    }
    return 0;
}

/* The last first, as the caller reverses them. */
static void add_frame(Array *locals, Identifiers *identifiers, Addr frame)
{
    PythonReader *reader = identifiers->reader;
    Addr code = python_frame_code(&reader->layout, frame);
    Addr names = python_read(reader, code, CODE_LOCALS);
    PythonText path;

    if (!python_is(reader, code, PYTHON_CODE) ||
        !python_string(reader, python_word(&reader->layout, code, CODE_PATH), &path))
        return;

    unsigned kind = is_installed(path.text) ? ROOT_OF_LIBRARY_LOCAL : ROOT_OF_SCRIPT_LOCAL;

    for (size_t i = python_tuple_size(reader, names); i-- > 0;) {
        Addr place = frame + reader->offsets[FRAME_LOCALS] + i * reader->layout.image.word_bytes;
        const char *name =
            identifier_in_code(identifiers, code, python_tuple_item(reader, names, i));

        if (name)
            array_add(locals, &(PythonVariable){place, {ROOT_GLOBAL, kind, place, .symbol = name}});
    }
}

/* The limit ends lists that go round. */
void variables_add_locals(Array *variables, Identifiers *identifiers)
{
    enum { MOST_STEPS = 1 << 17 };
    const PythonLayout *layout = &identifiers->reader->layout;
    Process *process = identifiers->reader->types.process;
    Array *locals = NEW_ARRAY_IN(variables->arena, PythonVariable);
    unsigned steps = 0;

    for (Addr thread = first_thread(identifiers->reader); thread && steps++ < MOST_STEPS;
         thread = process_word(process, thread + THREAD_NEXT * process->word_bytes)) {
        Addr frame =
            layout->at[THREAD_FRAME]
                ? python_word(layout, thread, THREAD_FRAME)
                : python_word(layout, python_word(layout, thread, THREAD_CFRAME), CFRAME_FRAME);

        for (; frame && steps++ < MOST_STEPS; frame = python_word(layout, frame, FRAME_PREVIOUS)) {
            if (!python_frame_is_marker(layout, frame))
                add_frame(locals, identifiers, frame);
        }
    }
    array_reverse(locals);
    array_add_many(variables, locals->elements, locals->count);
    array_delete(locals);
}
