function run(script)
    % Only a packaged script is found.
    [folder, name] = fileparts(script);
    file = file_in_path(strjoin(strsplit(path(), pathsep())(2:end), pathsep()), [name '.m']);
    if isempty(file) || ~(isempty(folder) || is_same_file(folder, fileparts(file)))
        error('MATLAB:run:FileNotFound', '%s not found.', script);
    end
    evalin('caller', name);
end
