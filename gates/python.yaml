edition: 3
tool: mutmut
runner: mutmut  # gates/self.yaml has the other runner
path: ports/python
mutate: ["src/**/*.py"]
requirements: requirements.txt
