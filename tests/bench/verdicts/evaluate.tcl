# Runs the script that is its argument.
eval [lindex $argv 0]
