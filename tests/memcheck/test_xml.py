"""The XML, against memcheck's own and through a reader that was made for that."""

import json
from xml.etree import ElementTree

import pytest

from harness import target
from harness.target import build, valgrind

pytestmark = [pytest.mark.portable, pytest.mark.needs("Valgrind's own options")]

# Test::Valgrind's parser, with a session that only collects its reports.
READER = """
use JSON::PP; use Test::Valgrind::Parser::XML::Twig; use Test::Valgrind::Tool::memcheck;
my @errors;
sub report_class { 'Test::Valgrind::Tool::memcheck::Report' }
sub report { push @errors, {kind => $_[1]->kind, %{$_[1]->data}} }
my ($parser, $session) = (Test::Valgrind::Parser::XML::Twig->new, bless {});
$parser->start($session);
open my $file, '<', $ARGV[0] or die;
$parser->parse($session, $file);
print encode_json \\@errors;
"""


def xml_of(*options, tool="leakwalk"):
    program = build("lost_by_depth.c")
    valgrind("--xml=yes", f"--xml-file={tool}.xml", *options, program, tool=tool)
    return ElementTree.parse(f"{tool}.xml").getroot()


def read(tool):
    errors = json.loads(target.run("/usr/bin/perl", "-e", READER, f"{tool}.xml").stdout)
    return [(e["kind"], e["what"], e["leakedbytes"], [f[2] for f in e["stack"]]) for e in errors]


def numbers(root):
    """Of the summaries, in order. Memcheck puts commas in them, though its protocol has none."""
    tags = ("heap_summary", "all_heap_blocks_freed", "leak_summary")
    parts = [part for child in root if child.tag in tags for part in child.iter()]
    return [(part.tag, part.text.strip().replace(",", "")) for part in parts]


@pytest.mark.quick
def test_a_reader_of_memchecks_xml_reads_ours():
    ours = xml_of()

    assert ours.findtext("protocoltool") == ours.findtext("tool") == "memcheck"
    assert ours.findall("args/vargv/arg")[-1].text == "--xml-file=leakwalk.xml"
    assert [error[2:] for error in read("leakwalk")[:2]] == [
        (50, ["calloc", "main"]),
        (100, ["malloc", "second", "main"]),
    ]
    has_summary = int(ours.findtext("protocolversion")) >= 6
    assert ours.findtext("leak_summary/definitely_lost/bytes") == ("1500" if has_summary else None)
    if target.NAME == "amd64":
        theirs = xml_of(tool="memcheck")
        assert read("leakwalk") == read("memcheck")
        assert numbers(ours) == numbers(theirs)
        assert [child.tag for child in ours] == [child.tag for child in theirs]
