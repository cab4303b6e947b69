function run(script)
    % Only a packaged script is found.
    [folder, name] = fileparts(script);
    file = double_packaged(name);
    if isempty(file) || ~(isempty(folder) || is_same_file(folder, fileparts(file)))
        error('MATLAB:run:FileNotFound', '%s not found.', script);
    end
    evalin('caller', name);
end
