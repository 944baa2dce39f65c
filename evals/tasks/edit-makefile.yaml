prompt: Add a phony "clean" target to the Makefile that removes the build folder.
needs: make
files:
  Makefile: |
    .PHONY: all

    all:
    	mkdir -p build
    	cp notes.txt build/
  notes.txt: Keep me.
script:
  - read_file: Makefile
  - edit_file:
      path: Makefile
      edits:
        - { old_string: ".PHONY: all", new_string: ".PHONY: all clean" }
        - { old_string: "build/\n", new_string: "build/\n\nclean:\n\trm -rf build\n" }
expect:
  - run: touch clean && make -s && test -f build/notes.txt && make -s clean && test ! -e build
  - unchanged: notes.txt
