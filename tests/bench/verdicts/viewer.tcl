# A window that gets a picture or a line of its log at each tick, and keeps so many of them.
lassign $argv kind most
pack [label .picture] [text .log -wrap none]

proc images {n} {
    image create photo frame$n -width 64 -height 64
    frame$n put [format #%06x $n] -to 0 0 64 64
    .picture configure -image frame$n
    if {$n >= $::most} { image delete frame[expr {$n - $::most}] }
}

proc log {n} {
    .log insert end "$n [string repeat y 1000]\n"
    if {$n >= $::most} { .log delete 1.0 2.0 }
}

proc tick {n} {
    if {$n == 300} exit
    $::kind $n
    update
    after 1 [list tick [incr n]]
}

after 1 {tick 0}
