function file = double_packaged(name)
    % The file of a function, on the path without the working folder.
    file = file_in_path(strjoin(strsplit(path(), pathsep())(2:end), pathsep()), [name '.m']);
end
