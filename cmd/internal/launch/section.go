package launch

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"maps"
	"os"
	"slices"
)

// excluded is the flag of a section that a final link drops.
const excluded = 1 << 31

// section is one that takes no room in a program's memory.
type section struct {
	flags uint64
	data  []byte
}

// addSections appends sections to a 64-bit ELF object, with new copies of its tables of sections and their names.
// It leaves any other file as it is. objcopy would cost a process for each object, and a cross compiler has its own.
func addSections(path string, added map[string]section) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := elf.NewFile(bytes.NewReader(text))
	if err != nil || file.Class != elf.ELFCLASS64 || len(file.Sections)+len(added) >= int(elf.SHN_LORESERVE) {
		return nil
	}
	var header elf.Header64
	table := make([]elf.Section64, len(file.Sections))
	binary.Decode(text, file.ByteOrder, &header)
	if _, err := binary.Decode(text[header.Shoff:], file.ByteOrder, table); err != nil || header.Shstrndx == 0 {
		return err
	}
	names, err := file.Sections[header.Shstrndx].Data()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		table = append(table, elf.Section64{
			Name: uint32(len(names)), Type: uint32(elf.SHT_PROGBITS), Flags: added[name].flags,
			Off: uint64(len(text)), Size: uint64(len(added[name].data)), Addralign: 1,
		})
		names = append(names, name+"\x00"...)
		text = append(text, added[name].data...)
	}
	table[header.Shstrndx].Off, table[header.Shstrndx].Size = uint64(len(text)), uint64(len(names))
	text = append(text, names...)
	text = append(text, make([]byte, -len(text)&7)...)
	header.Shoff, header.Shnum = uint64(len(text)), uint16(len(table))
	text, _ = binary.Append(text, file.ByteOrder, table)
	binary.Encode(text, file.ByteOrder, header)
	return os.WriteFile(path, text, 0o666)
}
