function echo_arguments(file, varargin)
    % Describe each argument on a line of the file.
    mkdir('figures');
    for name = {file, 'figures/a.png', 'figures/b.png', 'undeclared.txt'}
        stream = fopen(name{1}, 'w');
        for k = 1:numel(varargin)
            fprintf(stream, '%s\n', describe(varargin{k}));
        end
        fclose(stream);
    end
end
