# Builds the guide's programs. leakwalk does not need -g, which gives it the lines' numbers.
CFLAGS = -g -pthread
CXXFLAGS = -g

all: $(basename $(wildcard *.c *.cpp))
