def main() -> None:
    # Worker processes import this module too, and need none of the command line.
    from voiced.cli.app import run_command

    run_command()


if __name__ == "__main__":
    main()
