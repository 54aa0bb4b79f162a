tool: mutmut
path: ports/python
mutate: ["src/**/*.py"]
requirements: requirements.txt
