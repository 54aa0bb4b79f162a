module hard

go 1.22
