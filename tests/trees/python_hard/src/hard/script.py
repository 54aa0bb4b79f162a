import sys

if __name__ == "__main__":
    sys.exit(len(sys.argv) + 2)
