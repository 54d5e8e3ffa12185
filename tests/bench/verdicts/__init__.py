"""The benchmark of verdicts. Beyond the tests' own packages, it needs these of Debian's:

apt-get install --no-install-recommends \\
    bc bison busybox dc duktape ecl ed emacs-nox gawk gnuplot-nox graphviz groff-base guile-3.0 \\
    jimsh ksh93u+m lua5.4 luajit m4 mksh mruby mujs neovim nodejs ocaml-interp php-cli \\
    r-base-core regina-rexx rsync ruby slsh swi-prolog-core tk vim libxml2-utils zsh zstd \\
    beanstalkd dbus-daemon gearman-job-server haproxy memcached mosquitto ngircd tmux xterm xvfb \\
    fonts-dejavu-core xfonts-base libfltk1.3-dev libgtk-3-dev libmotif-dev libsdl2-dev \\
    libwxgtk3.2-dev libxaw7-dev qtbase5-dev libarchive-dev libcairo2-dev libevent-dev \\
    libexpat1-dev libgmp-dev libgnutls28-dev libicu-dev libjansson-dev libjson-c-dev \\
    libjsoncpp-dev libleveldb-dev libncurses-dev libpcre2-dev libpugixml-dev libre2-dev \\
    libsqlite3-dev libuv1-dev libxml2-dev libyaml-cpp-dev libyaml-dev libzstd-dev zlib1g-dev
"""
