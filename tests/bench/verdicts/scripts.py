"""Scripts that serve requests in a loop. The leaking form keeps a little of some, and the healthy
forms keep only the latest few, or build a result that they then use."""

from dataclasses import dataclass
from pathlib import Path

from .cases import HERE, REQUESTS, SIZE, SPEEDS, Case, filled


@dataclass(frozen=True)
class Script:
    start: list[str]
    loop: str
    use: str  # Reads all that the loop has kept.
    requests: int = REQUESTS
    caches: tuple[int, ...] = (501,)
    suffix: str = ""  # Of its file, if it cannot be an argument.


SCRIPTS = {
    "perl": Script(
        ["perl", "-e"],
        "for $n (1..COUNT) { my $page = 'x' x 5000; undef $page;"
        "$kept{$n % SLOTS} = 'y' x SIZE . $n if $n % EVERY == 0 }",
        "print length join '', sort values %kept",
        caches=(7, 501),
    ),
    "python": Script(
        ["/usr/bin/python3", "-Sc"],
        "kept = {}\nfor n in range(COUNT):\n page = [str(i) * 400 for i in range(10, 20)]\n"
        " if n % EVERY == 0: kept[n % SLOTS] = 'y' * SIZE + str(n)\n",
        "print(max(kept.values()))",
        caches=(7, 501),
    ),
    "bash": Script(
        ["bash", "-c"],
        "printf -v y %SIZEs; for ((n = 0; n < COUNT; n++)); do"
        " ((n % EVERY)) || kept[n % SLOTS]=$y$n; done; true",
        "",
        caches=(7, 501),
    ),
    "awk": Script(
        ["mawk"],
        'BEGIN { for (n = 0; n < COUNT; n++) { page = sprintf("%5000s", n);'
        ' if (n % EVERY == 0) kept[n % SLOTS] = sprintf("%SIZEs", n) } }',
        "END { for (n in kept) sum += kept[n]; print sum }",
        caches=(7, 501),
    ),
    "sqlite": Script(
        ["sqlite3", ":memory:"],
        "create table kept(slot integer primary key, body); with recursive r(n) as (select 0 union"
        " all select n + 1 from r limit COUNT) insert or replace into kept select n % SLOTS,"
        " randomblob(SIZE) from r where length(hex(randomblob(2000))) and n % EVERY = 0",
        "",
        caches=(7, 501),
    ),
    "vim": Script(
        ["vim", "-u", "NONE", "-i", "NONE", "-es", "-c"],
        "let kept = {} | for n in range(COUNT) | if n % EVERY == 0 |"
        " let kept[n % SLOTS] = repeat('y', SIZE) | endif | endfor | quit",
        "",
        caches=(7, 501),
    ),
    "lua": Script(
        ["lua5.4", "-e"],
        "kept = {} for n = 1, COUNT do local page = {('x'):rep(300) .. n, n}"
        " if n % EVERY == 0 then kept[n % SLOTS] = ('y'):rep(SIZE) .. n end end ",
        "sum = 0 for _, text in pairs(kept) do sum = sum + #text end print(sum)",
    ),
    "tcl": Script(
        ["tclsh", str(HERE / "evaluate.tcl")],
        "for {set n 0} {$n < COUNT} {incr n} { set page [string repeat x 5000]$n;"
        " if {$n % EVERY == 0} { set kept([expr {$n % SLOTS}]) [string repeat y SIZE]$n } }\n",
        "puts [llength [lsort [array get kept]]]",
    ),
    "gawk": Script(
        ["gawk"],
        'BEGIN { for (n = 0; n < COUNT; n++) { split("GET /item/" n " HTTP", words);'
        ' if (n % EVERY == 0) kept[n % SLOTS] = sprintf("%SIZEs", words[2]) } }',
        "END { print asort(kept) }",
    ),
    "zsh": Script(
        ["zsh", "-fc"],
        "typeset -A kept; printf -v y %SIZEs; for ((n = 0; n < COUNT; n++)); do page=$y$y$n;"
        " ((n % EVERY)) || kept[$((n % SLOTS))]=$y$n; done; true\n",
        "print ${#${(j::)kept}}",
    ),
    "ruby": Script(
        ["ruby", "-e"],
        'kept = {}; COUNT.times { |n| words = "GET /item/#{n} HTTP".split;'
        " kept[n % SLOTS] = words[1].ljust(SIZE) if n % EVERY == 0 };",
        "puts kept.values.sort.sum(&:size)",
        requests=50000,
    ),
    "php": Script(
        ["php", "-n", "-d", "memory_limit=-1", "-r"],
        "$kept = []; for ($n = 0; $n < COUNT; $n++) { $words = explode(' ', \"GET /item/$n HTTP\");"
        " if ($n % EVERY == 0) $kept[$n % SLOTS] = str_pad($words[1], SIZE); }",
        "sort($kept); echo count($kept);",
        requests=100000,
    ),
    "duktape": Script(
        ["duk", "-e"],
        "var kept = {}; for (var n = 0; n < COUNT; n++) { var words = ('GET /' + n).split(' ');"
        " if (n % EVERY == 0) kept[n % SLOTS] = words[1] + 'y'.repeat(SIZE); }",
        "print(Object.keys(kept).sort().length);",
    ),
    "dash": Script(
        ["dash", "-c"],
        "y=$(printf %SIZEs); n=0; while [ $((n += 1)) -le COUNT ]; do page=$y$n;"
        ' [ $((n % EVERY)) != 0 ] || eval "kept$((n % SLOTS))=\\$page"; done',
        "",
    ),
    "guile": Script(
        ["guile", "--no-auto-compile", "-c"],
        "(define kept (make-hash-table)) (do ((n 0 (1+ n))) ((= n COUNT))"
        ' (string-split (string-append "GET /item/" (number->string n)) #\\space)'
        " (if (zero? (modulo n EVERY)) (hash-set! kept (modulo n SLOTS) (make-string SIZE #\\y))))",
        "(display (hash-fold (lambda (key text sum) (+ sum (string-length text))) 0 kept))",
        requests=100000,
    ),
    "mujs": Script(
        ["mujs"],
        "var kept = {}, y = Array(SIZE).join('y'); for (var n = 0; n < COUNT; n++) {"
        " var words = ('GET /' + n).split(' '); if (n % EVERY == 0) kept[n % SLOTS] = y + n; }",
        "print(Object.keys(kept).sort().length);",
        requests=20000,
        suffix="js",
    ),
    "ksh": Script(
        ["ksh93", "-c"],
        "typeset -A kept; y=$(printf %SIZEs); for ((n = 0; n < COUNT; n++)); do page=$y$y$n;"
        " ((n % EVERY)) || kept[$((n % SLOTS))]=$y$n; done; true\n",
        "print ${#kept[@]}",
        requests=20000,
    ),
    "luajit": Script(
        ["luajit", "-e"],
        "kept = {} for n = 1, COUNT do local page = {('x'):rep(300) .. n, n}"
        " if n % EVERY == 0 then kept[n % SLOTS] = ('y'):rep(SIZE) .. n end end ",
        "sum = 0 for _, text in pairs(kept) do sum = sum + #text end print(sum)",
        requests=100000,
    ),
    "emacs": Script(
        ["emacs", "-Q", "--batch", "-l"],
        "(setq kept (make-hash-table)) (dotimes (n COUNT)"
        ' (split-string (format "GET /item/%d HTTP" n))'
        " (when (zerop (% n EVERY)) (puthash (% n SLOTS) (make-string SIZE ?y) kept)))",
        "(maphash (lambda (key text) (upcase text)) kept)",
        requests=40000,
        suffix="el",
    ),
    "ocaml": Script(
        ["ocaml"],
        "let kept = Hashtbl.create 16;; for n = 1 to COUNT do"
        " ignore (String.split_on_char ' ' (Printf.sprintf \"GET /item/%d HTTP\" n));"
        " if n mod EVERY = 0 then Hashtbl.replace kept (n mod SLOTS) (String.make SIZE 'y') done;;",
        "print_int (Hashtbl.fold (fun _ text sum -> sum + String.length text) kept 0);;",
        requests=200000,
        suffix="ml",
    ),
    "rexx": Script(
        ["rexx"],
        "do n = 1 to COUNT; parse value 'GET /item/'n with verb path; slot = n // SLOTS;"
        " if n // EVERY = 0 then kept.slot = left(path, SIZE); end;",
        "do n = 1 to COUNT; size = length(kept.n); end",
        requests=20000,
        suffix="rexx",
    ),
    "R": Script(
        ["/usr/lib/R/bin/exec/R", "--vanilla", "--no-echo", "-f"],
        "kept <- new.env(); for (n in 1:COUNT) { words <- strsplit(paste('GET', n), ' ');"
        " if (n %% EVERY == 0) kept[[as.character(n %% SLOTS)]] <- raw(SIZE) }\n",
        "print(sum(lengths(as.list(kept))))\n",
        requests=100000,
        suffix="R",
    ),
    "mruby": Script(
        ["mruby", "-e"],
        'kept = {}; COUNT.times { |n| words = "GET /item/#{n} HTTP".split;'
        " kept[n % SLOTS] = 'y' * SIZE if n % EVERY == 0 };",
        "puts kept.values.map(&:size).max",
        requests=40000,
    ),
    "jimsh": Script(
        ["jimsh", "-e"],
        'for {set n 0} {$n < COUNT} {incr n} { set words [split "GET /item/$n HTTP"];'
        " if {$n % EVERY == 0} { set kept([expr {$n % SLOTS}]) [string repeat y SIZE] } }\n",
        "puts [llength [lsort [array names kept]]]",
        requests=20000,
    ),
    "mksh": Script(
        ["mksh", "-c"],
        "typeset -LSIZE y=y; n=0; while ((n++ < COUNT)); do page=$y$n;"
        " ((n % EVERY)) || kept[n % SLOTS]=$page; done; true\n",
        "print ${#kept[*]}",
    ),
    "busybox": Script(
        ["busybox", "awk"],
        'BEGIN { for (n = 0; n < COUNT; n++) { split("GET /item/" n " HTTP", words);'
        ' if (n % EVERY == 0) kept[n % SLOTS] = sprintf("%SIZEs", words[2]) } }',
        "END { for (n in kept) sum += length(kept[n]); print sum }",
        requests=20000,
    ),
    "neovim": Script(
        ["nvim", "-u", "NONE", "-i", "NONE", "-nes", "-S"],
        "let kept = {} | let n = 0 | while n < COUNT | let n += 1 | let words = split('GET /' . n)"
        " | if n % EVERY == 0 | let kept[n % SLOTS] = repeat('y', SIZE) | endif | endwhile\n",
        "call sort(keys(kept))\n",
        requests=20000,
        suffix="vim",
    ),
    "swipl": Script(
        ["swipl", "-t", "halt", "-g"],
        "dynamic(kept/2), forall(between(1, COUNT, N), (format(string(Page), '~w~t~SIZE|', N),"
        " Slot is N mod SLOTS, (N mod EVERY =:= 0"
        " -> retractall(kept(Slot, _)), assertz(kept(Slot, Page)) ; true)))",
        ", aggregate_all(count, kept(_, _), Sum), print(Sum)",
        requests=20000,
    ),
    "ecl": Script(
        ["ecl", "--norc", "--shell"],
        "(defvar kept (make-hash-table)) (dotimes (n COUNT) (list (princ-to-string n) n)"
        " (when (zerop (mod n EVERY))"
        " (setf (gethash (mod n SLOTS) kept) (make-string SIZE :element-type 'base-char))))",
        "(print (loop for text being the hash-values of kept sum (length text)))",
        requests=100000,
        suffix="lisp",
    ),
    "slsh": Script(
        ["slsh", "-e"],
        "variable n, words, kept = Assoc_Type[]; for (n = 0; n < COUNT; n++) {"
        ' words = strtok("GET /item/$n HTTP"$);'
        ' if (n mod EVERY == 0) kept[string(n mod SLOTS)] = sprintf("%SIZEd", n); }',
        'n = 0; foreach words (kept) using ("values") n += strlen(words); message(string(n));',
        requests=20000,
    ),
}

DESCRIPTORS = {
    "perl": "for $n (1..400) { open my $file, '<', '/dev/null'; $kept{$n % SLOTS} = $file }",
    "python": "kept = {}\nfor n in range(400): kept[n % SLOTS] = open('/dev/null')",
}


def forms_of(name: str, script: Script) -> list[Case]:
    count = script.requests

    def case(title: str, text: str, kept: int = 0) -> Case:
        if script.suffix:
            path = Path(f"{title.replace(' ', '_')}.{script.suffix}")
            path.write_text(text)
            text = f"./{path}"
        return Case(f"{name}, {title}", [*script.start, text], kept)

    cases = [
        case(f"{speed} leak", filled(script.loop, every=every, count=count), count * SIZE // every)
        for speed, every in SPEEDS.items()
    ]
    for slots in script.caches:
        cases.append(case(f"cache of {slots}", filled(script.loop, slots, count=count)))
    if script.use:
        cases.append(case("job", filled(script.loop + script.use, count=count)))
    return cases


def script_cases() -> list[Case]:
    cases = [case for name, script in SCRIPTS.items() for case in forms_of(name, script)]
    for name, script in DESCRIPTORS.items():
        start = SCRIPTS[name].start
        cases.append(Case(f"{name}, open files", [*start, filled(script, 1000)], 400))
        cases.append(Case(f"{name}, closed files", [*start, filled(script, 5)]))
    return cases
