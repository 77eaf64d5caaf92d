// Command release builds what `make dist` and `make image` ship, into dist/.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const dist = "dist"

var (
	ldflags = flag.String("ldflags", "", "linker flags")
	version = flag.String("version", "devel", "version in the archives' names")
	tag     = flag.String("tag", "evenkeel:devel", "the image's tag")
)

func main() {
	flag.Parse()
	err := os.MkdirAll(dist, 0o755)
	switch {
	case err != nil:
	case flag.Arg(0) == "archives" && flag.NArg() > 1:
		err = archives(flag.Args()[1:])
	case flag.Arg(0) == "image" && flag.NArg() == 2:
		err = image(flag.Arg(1))
	default:
		log.Fatal("usage: release [flags] archives OS/ARCH... | image OS/ARCH")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// build returns a static binary for a platform such as linux/amd64.
func build(platform string) ([]byte, error) {
	system, arch, _ := strings.Cut(platform, "/")
	output := filepath.Join(dist, ".evenkeel-"+system+"-"+arch)
	defer os.Remove(output)
	command := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-ldflags", *ldflags, "-o", output, "./tools/evenkeel")
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w", platform, err)
	}
	return os.ReadFile(output)
}

func archives(platforms []string) error {
	license, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		binary, err := build(platform)
		if err != nil {
			return err
		}
		program, extension, pack := "evenkeel", ".tar.gz", tarGzip
		if strings.HasPrefix(platform, "windows/") {
			program, extension, pack = "evenkeel.exe", ".zip", zipped
		}
		packed, err := pack(file{program, 0o755, binary}, file{"LICENSE", 0o644, license})
		if err != nil {
			return err
		}
		name := "evenkeel_" + *version + "_" + strings.ReplaceAll(platform, "/", "_") + extension
		if err := os.WriteFile(filepath.Join(dist, name), packed, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(packed), name)
		fmt.Println(filepath.Join(dist, name))
	}
	return os.WriteFile(filepath.Join(dist, "checksums.txt"), checksums, 0o644)
}
