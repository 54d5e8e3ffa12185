# A server of one connection, which keeps the latest value of each key.
use IO::Select;
use IO::Socket::UNIX;

$SIG{TERM} = sub { exit };
my $peer = IO::Socket::UNIX->new(Local => 'socket', Listen => 1)->accept;
my ($events, $input, %kept) = (IO::Select->new($peer), '');

while ($events->can_read && sysread $peer, $input, 65536, length $input) {
    while ($input =~ s/^SET (\S+) (\S+)\n//) {
        $kept{$1} = { value => $2 };
        syswrite $peer, "+OK\n";
    }
}
sleep 1 while 1;
