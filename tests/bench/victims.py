"""The Debian programs in which leaks are planted, each with a small job on files of its own."""

from dataclasses import dataclass
from pathlib import Path

from harness import target

ENVIRONMENT = {"PATH": "/usr/bin", "LC_ALL": "C", "GIO_USE_VFS": "local", "HOME": "/nonexistent"}

SCRIPT = """
declare -A seen; words=(alpha beta gamma delta)
count() { local word=$1; seen[$word]=$(( ${seen[$word]:-0} + ${#word} )); }
for word in "${words[@]}" {a..c}x; do count "${word^^}"; done
while read -r key value; do case $key in a*) echo "${value/o/0}";; *) printf '%5s\\n' "$key";; esac
done < tree/a.txt
[[ ${words[1]} =~ ^b(.*)$ ]] && echo "${BASH_REMATCH[1]}" tree/*.txt; unset seen; eval 'echo $#'
"""
MAKEFILE = """
NAMES := $(patsubst tree/%.txt,%,$(wildcard tree/*.txt))
define rule
$(1).out: tree/$(1).txt ; cat $$< > $$@
endef
all: $(addsuffix .out,$(sort $(NAMES))) last.x
\t@echo $(foreach name,$^,$(notdir $(basename $(name)))) $(filter-out a,$(NAMES))
$(foreach name,$(NAMES),$(eval $(call rule,$(name))))
ifneq ($(strip $(NAMES)),)
%.x: FLAGS += $(if $(NAMES),$(word 1,$(NAMES)),none)
%.x: ; echo $* $(FLAGS:a=b)
endif
"""
SCHEMA = """<schemalist>
<enum id="org.example.Mode"><value nick="on" value="1"/><value nick="off" value="0"/></enum>
<schema id="org.example" path="/org/example/">
<key name="size" type="i"><default>3</default><range min="1" max="9"/><summary>S</summary></key>
<key name="names" type="as"><default>['a', 'b']</default></key>
<key name="mode" enum="org.example.Mode"><default>'on'</default></key>
<child name="part" schema="org.example.part"/></schema>
<schema id="org.example.part"><key name="text" type="s"><default>'x'</default></key></schema>
</schemalist>"""
QUERY = '[.[] | {key: .name, value: (.tags | sort | join("-"))}] | from_entries | keys, tojson'
FILES = {
    "tree/a.txt": "apple one\nberry two\navocado four\n",
    "tree/b.txt": "apple one\nberry three\ncherry four\n",
    "tree/inner/c.txt": "date\n",
    "script.sh": SCRIPT,
    "rules.mk": MAKEFILE,
    "schemas/org.example.gschema.xml": SCHEMA,
    "schemas/org.example.gschema.override": "[org.example]\nsize=4\n",
    "data.json": '[{"name": "a", "tags": ["y", "x"]}, {"name": "b", "tags": ["z"]}]',
}


@dataclass(frozen=True)
class Victim:
    arguments: list[str]
    releases: str = "free"  # A pattern for the functions whose calls are taken out.
    library: str = ""  # Where those calls are, if not in the program.


GLIB = r"g_free|g_\w+_unref"
VICTIMS = {
    "git": Victim(["-C", "repository", "log", "--patch", "--stat", "--decorate"]),
    "bash": Victim(["script.sh"]),
    "make": Victim(["-nrf", "rules.mk"]),
    "tar": Victim(
        ["-cvf", "out.tar", "--exclude=b.*", "--transform=s/a/b/", "--sort=name", "tree"]
    ),
    "readelf": Victim(["--all", "--debug-dump=frames", "/usr/bin/true"]),
    "jq": Victim([QUERY, "data.json"], "free|jv_free", "/usr/lib/x86_64-linux-gnu/libjq.so.1"),
    "gio": Victim(["info", "--attributes=standard::name,standard::size", "tree/a.txt"], GLIB),
    "glib-compile-schemas": Victim(["--targetdir=.", "schemas"], GLIB),
}


def write_files() -> None:
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    date = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2020-01-01T00:00:00Z")
    git = ["git", "-C", "repository", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    target.run("git", "init", "repository", env=ENVIRONMENT)
    for name in "tree/a.txt", "tree/b.txt":
        Path("repository/file").write_text(FILES[name])
        target.run(*git, "add", "file", env=ENVIRONMENT)
        target.run(*git, "commit", "-m", name, env=ENVIRONMENT | date)
