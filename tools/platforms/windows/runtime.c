// What Rust's MSVC target takes from Microsoft's start-up library, and MinGW's lacks.

// Its presence tells Microsoft's linker that floats are used.
int _fltused;

// A panic's type descriptor points at the table of `type_info`, which nothing calls.
const void *type_info_table __asm__("\"??_7type_info@@6B@\"");
