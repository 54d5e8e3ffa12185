"""The benchmark of verdicts. Beyond the tests' own packages, it needs these of Debian's:

apt-get install gawk lua5.4 m4 memcached tk vim xvfb libxml2-utils libgtk-3-dev libexpat1-dev \\
    libxml2-dev libjson-c-dev libyaml-dev libsqlite3-dev zlib1g-dev

And for the half that is set aside:

apt-get install ruby php-cli nodejs duktape mosquitto beanstalkd haproxy xterm qtbase5-dev \\
    libfltk1.3-dev libcairo2-dev libevent-dev libicu-dev libpcre2-dev
"""
