"""Where skills come from: git repositories, folders, web servers and the program itself."""
