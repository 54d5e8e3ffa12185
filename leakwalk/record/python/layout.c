#include "record/python/layout.h"

// clang-format off
static const PythonOffset rows[] = {
    PYTHON_OFFSET(RUNTIME_FINALIZING, 9, 10, ANY_BUILD, 16, 16, _PyRuntimeState, _finalizing),
    PYTHON_OFFSET(RUNTIME_FINALIZING, 11, 12, ANY_BUILD, 20, 24, _PyRuntimeState, _finalizing),
    PYTHON_PUBLISHED(RUNTIME_FINALIZING, 13, 14, 32, runtime_state.finalizing),
    PYTHON_PUBLISHED(RUNTIME_INTERPRETERS, 13, 14, 40, runtime_state.interpreters_head),
    PYTHON_PUBLISHED(INTERPRETER_NEXT, 13, 14, 64, interpreter_state.next),
    PYTHON_PUBLISHED(INTERPRETER_THREADS, 13, 14, 72, interpreter_state.threads_head),

    PYTHON_PUBLISHED(THREAD_ID, 13, 13, 200, thread_state.native_thread_id),
    PYTHON_PUBLISHED(THREAD_ID, 14, 14, 224, thread_state.native_thread_id),
    PYTHON_OFFSET(THREAD_FRAME, 9, 10, ANY_BUILD, 12, 24, PyThreadState, frame),
    PYTHON_PUBLISHED(THREAD_FRAME, 13, 13, 184, thread_state.current_frame),
    PYTHON_PUBLISHED(THREAD_FRAME, 14, 14, 208, thread_state.current_frame),
    PYTHON_OFFSET(THREAD_CFRAME, 10, 10, ANY_BUILD, 32, 48, PyThreadState, cframe),
    PYTHON_OFFSET(THREAD_CFRAME, 11, 12, ANY_BUILD, 40, 56, PyThreadState, cframe),
    PYTHON_OFFSET(CFRAME_FRAME, 11, 11, ANY_BUILD, 4, 8, _PyCFrame, current_frame),
    PYTHON_OFFSET(CFRAME_FRAME, 12, 12, ANY_BUILD, 0, 0, _PyCFrame, current_frame),
    PYTHON_OFFSET(CFRAME_PREVIOUS, 10, 10, ANY_BUILD, 4, 8, CFrame, previous),
    PYTHON_OFFSET(CFRAME_PREVIOUS, 11, 11, ANY_BUILD, 8, 16, _PyCFrame, previous),

    PYTHON_OFFSET(FRAME_PREVIOUS, 9, 10, ANY_BUILD, 12, 24, PyFrameObject, f_back),
    PYTHON_OFFSET(FRAME_PREVIOUS, 11, 11, ANY_BUILD, 24, 48, _PyInterpreterFrame, previous),
    PYTHON_OFFSET(FRAME_PREVIOUS, 12, 12, ANY_BUILD, 4, 8, _PyInterpreterFrame, previous),
    PYTHON_PUBLISHED(FRAME_PREVIOUS, 13, 13, 232, interpreter_frame.previous),
    PYTHON_PUBLISHED(FRAME_PREVIOUS, 14, 14, 256, interpreter_frame.previous),
    PYTHON_OFFSET(FRAME_CODE, 9, 10, ANY_BUILD, 16, 32, PyFrameObject, f_code),
    PYTHON_OFFSET(FRAME_CODE, 11, 11, ANY_BUILD, 16, 32, _PyInterpreterFrame, f_code),
    PYTHON_OFFSET(FRAME_CODE, 12, 12, ANY_BUILD, 0, 0, _PyInterpreterFrame, f_code),
    PYTHON_PUBLISHED(FRAME_CODE, 13, 13, 240, interpreter_frame.executable),
    PYTHON_PUBLISHED(FRAME_CODE, 14, 14, 264, interpreter_frame.executable),
    PYTHON_OFFSET(FRAME_INSTRUCTION, 9, 9, ANY_BUILD, 52, 104, PyFrameObject, f_lasti),
    PYTHON_OFFSET(FRAME_INSTRUCTION, 10, 10, ANY_BUILD, 52, 96, PyFrameObject, f_lasti),
    PYTHON_OFFSET(FRAME_INSTRUCTION, 11, 12, ANY_BUILD, 28, 56, _PyInterpreterFrame, prev_instr),
    PYTHON_PUBLISHED(FRAME_INSTRUCTION, 13, 13, 248, interpreter_frame.instr_ptr),
    PYTHON_PUBLISHED(FRAME_INSTRUCTION, 14, 14, 272, interpreter_frame.instr_ptr),
    PYTHON_OFFSET(FRAME_OWNER, 11, 11, ANY_BUILD, 37, 69, _PyInterpreterFrame, owner),
    PYTHON_OFFSET(FRAME_OWNER, 12, 12, ANY_BUILD, 38, 70, _PyInterpreterFrame, owner),
    PYTHON_PUBLISHED(FRAME_OWNER, 13, 13, 264, interpreter_frame.owner),
    PYTHON_PUBLISHED(FRAME_OWNER, 14, 14, 288, interpreter_frame.owner),
    PYTHON_OFFSET(FRAME_IS_ENTRY, 11, 11, ANY_BUILD, 36, 68, _PyInterpreterFrame, is_entry),
    PYTHON_PUBLISHED(FRAME_COPY_INDEX, 14, 14, 304, interpreter_frame.tlbc_index),

    PYTHON_PUBLISHED(CODE_COPIES, 14, 14, 392, code_object.co_tlbc),
    PYTHON_OFFSET(CODE_PATH, 9, 10, ANY_BUILD, 64, 104, PyCodeObject, co_filename),
    PYTHON_OFFSET(CODE_PATH, 11, 12, ANY_BUILD, 80, 112, PyCodeObject, co_filename),
    PYTHON_PUBLISHED(CODE_PATH, 13, 13, 280, code_object.filename),
    PYTHON_PUBLISHED(CODE_PATH, 14, 14, 320, code_object.filename),
    PYTHON_OFFSET(CODE_NAME, 9, 10, ANY_BUILD, 68, 112, PyCodeObject, co_name),
    PYTHON_OFFSET(CODE_NAME, 11, 12, ANY_BUILD, 88, 128, PyCodeObject, co_qualname),
    PYTHON_PUBLISHED(CODE_NAME, 13, 13, 296, code_object.qualname),
    PYTHON_PUBLISHED(CODE_NAME, 14, 14, 336, code_object.qualname),
    PYTHON_OFFSET(CODE_FIRST_LINE, 9, 10, ANY_BUILD, 32, 40, PyCodeObject, co_firstlineno),
    PYTHON_OFFSET(CODE_FIRST_LINE, 11, 11, ANY_BUILD, 48, 72, PyCodeObject, co_firstlineno),
    PYTHON_OFFSET(CODE_FIRST_LINE, 12, 12, ANY_BUILD, 44, 68, PyCodeObject, co_firstlineno),
    PYTHON_PUBLISHED(CODE_FIRST_LINE, 13, 13, 312, code_object.firstlineno),
    PYTHON_PUBLISHED(CODE_FIRST_LINE, 14, 14, 352, code_object.firstlineno),
    PYTHON_OFFSET(CODE_LINE_TABLE, 9, 9, ANY_BUILD, 72, 120, PyCodeObject, co_lnotab),
    PYTHON_OFFSET(CODE_LINE_TABLE, 10, 10, ANY_BUILD, 72, 120, PyCodeObject, co_linetable),
    PYTHON_OFFSET(CODE_LINE_TABLE, 11, 12, ANY_BUILD, 92, 136, PyCodeObject, co_linetable),
    PYTHON_PUBLISHED(CODE_LINE_TABLE, 13, 13, 304, code_object.linetable),
    PYTHON_PUBLISHED(CODE_LINE_TABLE, 14, 14, 344, code_object.linetable),
    PYTHON_OFFSET(CODE_FIRST_TRACEABLE, 11, 11, ANY_BUILD, 108, 168, PyCodeObject, _co_firsttraceable),
    PYTHON_OFFSET(CODE_FIRST_TRACEABLE, 12, 12, ANY_BUILD, 116, 176, PyCodeObject, _co_firsttraceable),
    PYTHON_OFFSET(CODE_FIRST_TRACEABLE, 13, 13, WITH_GIL, 116, 184, PyCodeObject, _co_firsttraceable),
    PYTHON_OFFSET(CODE_FIRST_TRACEABLE, 13, 13, FREE_THREADED, 128, 200, PyCodeObject, _co_firsttraceable),
    PYTHON_OFFSET(CODE_FIRST_TRACEABLE, 14, 14, WITH_GIL, 120, 192, PyCodeObject, _co_firsttraceable),
    PYTHON_OFFSET(CODE_FIRST_TRACEABLE, 14, 14, FREE_THREADED, 132, 208, PyCodeObject, _co_firsttraceable),
    PYTHON_OFFSET(CODE_INSTRUCTIONS, 11, 11, ANY_BUILD, 116, 184, PyCodeObject, co_code_adaptive),
    PYTHON_OFFSET(CODE_INSTRUCTIONS, 12, 12, ANY_BUILD, 124, 192, PyCodeObject, co_code_adaptive),
    PYTHON_PUBLISHED(CODE_INSTRUCTIONS, 13, 13, 344, code_object.co_code_adaptive),
    PYTHON_PUBLISHED(CODE_INSTRUCTIONS, 14, 14, 384, code_object.co_code_adaptive),

    PYTHON_OFFSET(OBJECT_OWN_COUNT, 13, 14, FREE_THREADED, 8, 12, PyObject, ob_ref_local),
    PYTHON_OFFSET(OBJECT_TYPE, 9, 12, ANY_BUILD, 4, 8, PyObject, ob_type),
    PYTHON_PUBLISHED(OBJECT_TYPE, 13, 13, 360, pyobject.ob_type),
    PYTHON_PUBLISHED(OBJECT_TYPE, 14, 14, 408, pyobject.ob_type),
    PYTHON_OFFSET(TYPE_DEALLOC, 9, 14, WITH_GIL, 24, 48, PyTypeObject, tp_dealloc),
    PYTHON_OFFSET(TYPE_DEALLOC, 13, 14, FREE_THREADED, 36, 64, PyTypeObject, tp_dealloc),
    PYTHON_OFFSET(TYPE_FREE, 9, 12, ANY_BUILD, 160, 320, PyTypeObject, tp_free),
    PYTHON_OFFSET(BYTES_SIZE, 9, 12, ANY_BUILD, 8, 16, PyVarObject, ob_size),
    PYTHON_PUBLISHED(BYTES_SIZE, 13, 13, 520, bytes_object.ob_size),
    PYTHON_PUBLISHED(BYTES_SIZE, 14, 14, 600, bytes_object.ob_size),
    PYTHON_OFFSET(BYTES_DATA, 9, 12, ANY_BUILD, 16, 32, PyBytesObject, ob_sval),
    PYTHON_PUBLISHED(BYTES_DATA, 13, 13, 528, bytes_object.ob_sval),
    PYTHON_PUBLISHED(BYTES_DATA, 14, 14, 608, bytes_object.ob_sval),

    PYTHON_OFFSET(TEXT_LENGTH, 9, 12, ANY_BUILD, 8, 16, PyASCIIObject, length),
    PYTHON_PUBLISHED(TEXT_LENGTH, 13, 13, 552, unicode_object.length),
    PYTHON_PUBLISHED(TEXT_LENGTH, 14, 14, 632, unicode_object.length),
    PYTHON_OFFSET(TEXT_STATE, 9, 12, ANY_BUILD, 16, 32, PyASCIIObject, state),
    PYTHON_PUBLISHED(TEXT_STATE, 13, 13, 544, unicode_object.state),
    PYTHON_PUBLISHED(TEXT_STATE, 14, 14, 624, unicode_object.state),
    PYTHON_OFFSET(TEXT_ASCII_DATA, 9, 11, ANY_BUILD, 24, 48, PyCompactUnicodeObject, utf8_length),
    PYTHON_OFFSET(TEXT_ASCII_DATA, 12, 12, ANY_BUILD, 20, 40, PyCompactUnicodeObject, utf8_length),
    PYTHON_PUBLISHED(TEXT_ASCII_DATA, 13, 13, 560, unicode_object.asciiobject_size),
    PYTHON_PUBLISHED(TEXT_ASCII_DATA, 14, 14, 640, unicode_object.asciiobject_size),
    PYTHON_OFFSET(TEXT_OTHER_DATA, 9, 11, ANY_BUILD, 36, 72, PyUnicodeObject, data),
    PYTHON_OFFSET(TEXT_OTHER_DATA, 12, 14, WITH_GIL, 28, 56, PyUnicodeObject, data),
    PYTHON_OFFSET(TEXT_OTHER_DATA, 13, 14, FREE_THREADED, 40, 72, PyUnicodeObject, data),
};
// clang-format on

bool python_layout_find(PythonLayout *layout, const PythonImage *image)
{
    PythonVersion version;

    if (!python_recognise(image, &version))
        return false;
    *layout = (PythonLayout){*image, .version = version};
    layout->version.is_known =
        version.is_known && python_offsets(image, &version, rows, COUNT_OF(rows), layout->at);
    return true;
}
