module mutagate/engine

go 1.22
