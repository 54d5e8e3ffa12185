# Makes a man page of a reference in docs/. Its first block of code is the synopsis, and each row of
# a table becomes an entry. Variables: name, summary, version.

function styled(text,    font) {
    gsub(/\\\|/, "|", text)
    gsub(/\\/, "\\(rs", text)
    gsub(/-/, "\\-", text)
    gsub(/\]\([^)]*\)/, "\001", text)
    while (match(text, /\[[^][]*\001/))
        text = substr(text, 1, RSTART - 1) substr(text, RSTART + 1, RLENGTH - 2) substr(text, RSTART + RLENGTH)
    for (font = 1; sub(/`|\*\*/, font ? "\\fB" : "\\fR", text); font = !font)
        ;
    while (match(text, /\*[a-z][a-z ]*[a-z]\*/))
        text = substr(text, 1, RSTART - 1) "\\fI" substr(text, RSTART + 1, RLENGTH - 2) "\\fR" substr(text, RSTART + RLENGTH)
    return "\\&" text
}

function start(kind) {
    if (block == "code" && kind != "code")
        print ".fi\n.RE"
    if (kind != block && kind ~ /code|text/ && block != "heading")
        print ".PP"
    if (kind != block && kind == "code")
        print ".RS 4\n.nf"
    block = kind
}

function table_row(line,    cells, count, i) {
    gsub(/\\\|/, "\002", line)
    count = split(line, cells, / *\| */) - 1
    for (i = 2; i <= count; i++)
        gsub(/\002/, "|", cells[i])
    if (block != "table") {
        start("table")
        for (i = 2; i <= count; i++)
            heads[i] = cells[i]
    } else if (cells[2] !~ /^-+$/) {
        print ".TP\n" styled(cells[2]) "\n" styled(cells[count])
        for (i = 3; i < count; i++)
            if (cells[i] != "")
                print styled(heads[i] ": " cells[i] ".")
    }
}

BEGIN {
    printf ".TH %s 1 \"\" \"leakwalk %s\"\n", toupper(name), version
    print ".nh" # An option must not be hyphenated.
    print ".SH NAME\n" name " \\- " summary
}
/^# / { start("heading"); print ".SH SYNOPSIS"; next }
/^##+ / { start("heading"); print (/^## / ? ".SH " toupper(substr($0, 4)) : ".SS " substr($0, 5)); next }
/^$/ { if (block != "heading") start("blank"); next }
/^    / { start("code"); print styled(substr($0, 5)); next }
/^\|/ { table_row($0); next }
/^- / { start("item"); print ".IP \\(bu 2\n" styled(substr($0, 3)); next }
/^  / && block == "item" { print styled(substr($0, 3)); next }
{ start("text"); print styled($0) }
END {
    start("end")
    print ".SH SEE ALSO\n.BR valgrind (1),\n.BR vgdb (1),\n.BR ms_print (1),"
    print ".BR " (name == "leakwalk" ? "leakwalk\\-report" : "leakwalk") " (1)"
}
