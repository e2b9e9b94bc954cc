from pathlib import Path

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, cmake_layout


class SondeTest(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps", "CMakeToolchain"

    def requirements(self):
        self.requires(self.tested_reference_str, run=True)

    def layout(self):
        cmake_layout(self)

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def test(self):
        if can_run(self):
            options = self.dependencies["sonde"].options.items()
            plugins = [name.removeprefix("with_") for name, value in options if value == "True"]
            host = Path(self.build_folder, "host")
            self.run(f'"{host}" {" ".join(plugins)}', env="conanrun")
            self.run("sonde --version", env="conanrun")
