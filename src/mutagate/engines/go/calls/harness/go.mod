module mutagatecalls

go 1.16
