function roost_dispatch(manifest_file, error_file)
    % Call the function that a manifest names, with its arguments, in the current folder.
    % An error is recorded in error_file, and then ends the program.
    manifest = load(manifest_file);
    args = decode(manifest.args);
    try
        feval(manifest.entry, args{:});
    catch failure
        record(failure, error_file);
        rethrow(failure);
    end
end

function value = decode(value)
    % Text travels as UTF-8 bytes, and nothing else travels as uint8.
    if isa(value, 'uint8') && isempty(value)
        value = '';
    elseif isa(value, 'uint8')
        value = native2unicode(value, 'UTF-8');
    elseif iscell(value)
        value = cellfun(@decode, value, 'UniformOutput', false);
    elseif isstruct(value)
        value = structfun(@decode, value, 'UniformOutput', false);
    end
end

function record(failure, error_file)
    % Three parts: the innermost line of the app's own code, the identifier, and the message.
    app = [fileparts(mfilename('fullpath')) filesep];
    where = '';
    for k = numel(failure.stack):-1:1
        frame = failure.stack(k);
        if strncmp(frame.file, app, numel(app)) && ~strncmp(frame.name, 'roost_dispatch', 14)
            where = sprintf('%s line %d', frame.file(numel(app) + 1:end), frame.line);
        end
    end
    message = strrep(failure.message, app, '');
    stream = fopen(error_file, 'w', 'n', 'UTF-8');
    fprintf(stream, '%s', [where newline failure.identifier newline message]);
    fclose(stream);
end
